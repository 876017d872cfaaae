# CK+, in its official layout or repacked into class folders
name: ckplus
classes: six
frames: 3
