"""What the server keeps on disk, written so that any number of processes can share it."""
