# @package _global_
# A sweep of noise, blur, lighting and occlusion on the test images, with curves
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      corruption.kind: noise,blur,lighting,occlusion
      corruption.level: 0,0.1,0.25,0.5,1
