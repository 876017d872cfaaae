# Principal component analysis (PCA), to a count or to a share of the variance
name: pca
n_components: ${oc.select:preset.pca.n_components,256}
cap: null  # With true, a count that the training set cannot supply is lowered. With null, only the default count is.
use_all: false  # With true, a large training set is not sampled, and none of its features is left out.
