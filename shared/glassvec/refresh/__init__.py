"""The steps that turn stored articles into the next model, in batch and in the service alike."""
