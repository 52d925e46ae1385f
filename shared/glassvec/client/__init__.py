"""What a program that subscribes needs. Nothing here loads Faust or numba."""
