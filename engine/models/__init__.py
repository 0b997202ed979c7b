"""The PyTorch definitions of the models, and their configs."""
