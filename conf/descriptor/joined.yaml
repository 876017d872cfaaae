# Several descriptors side by side; `weights` balances them
name: joined
parts: ${oc.create:${oc.select:preset.joined.parts,[lbp,arlbp]}}
weights: ${oc.select:preset.joined.weights,null}
