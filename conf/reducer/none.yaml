# No reduction
name: none
