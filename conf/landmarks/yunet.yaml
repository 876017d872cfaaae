# The YuNet detector, at any pose (downloaded once)
name: yunet
