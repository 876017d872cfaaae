# Frozen DINOv2-small patch tokens (deep extra)
name: dinov2
