# Local directional stigma mean pattern; thresholds may be `dynamic`
name: ldsmp
pooling: hard
thresholds: [1, 6, 15]
