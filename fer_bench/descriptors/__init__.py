"""Features of cropped regions, as scikit-learn transformers."""
