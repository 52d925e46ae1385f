"""The papers' neural models. They are trained apart from the stream, and no default needs them."""
