# Leave one image out: subjects overlap
name: loo
