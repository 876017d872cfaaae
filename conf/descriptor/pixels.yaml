# The grey values themselves
name: pixels
