# Happy and Routray's 19 patches
name: sfp
size: 11
