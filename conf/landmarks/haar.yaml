# Viola-Jones face and eyes, frontal only
name: haar
