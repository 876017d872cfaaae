# KDEF: five poses, two sessions
name: kdef
