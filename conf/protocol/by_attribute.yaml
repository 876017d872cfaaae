# A fold for each gaze, pose or session
name: by_attribute
attribute: session
