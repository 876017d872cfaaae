# Local binary pattern, 3x3
name: lbp
pooling: hard
bins: ${oc.select:preset.lbp.bins,256}
