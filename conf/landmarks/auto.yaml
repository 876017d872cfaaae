# The dataset's own; template on cropped sets; else yunet
name: auto
