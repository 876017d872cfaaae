# A constant position, dataset.template
name: template
