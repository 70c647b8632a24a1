"""What the library writes and reads back: files, tensors, configs, folders and wandb runs. Internal."""
