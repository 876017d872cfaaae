# Kernel ridge regression with balanced classes
name: ridge
kernel: ${oc.select:preset.ridge.kernel,linear}
gamma: auto
gamma_scale: ${oc.select:preset.ridge.gamma_scale,0.25}
gamma_growth: ${oc.select:preset.ridge.gamma_growth,0.0}
class_weight: balanced
alpha: ${oc.select:preset.ridge.alpha,0.1}
exact_up_to: auto
