# Principal components, by count or by share of the variance
name: pca
n_components: ${oc.select:preset.pca.n_components,256}
cap: null  # By default only the default size is capped at what the training set can give.
