"""An expert's whole script for a sweep of C and gamma on JAFFE, which the benchmark times from start to exit.

    python scripts/expert_sweep.py FOLDER YUNET C,C,... GAMMA,GAMMA,... [joblib's backend]

It prints each pair's accuracy. It shares the Gram matrix, each fold's PCA and each kernel, and draws nothing.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
import peers
from joblib import Parallel, delayed

COMPONENTS = 64
THRESHOLD = 20
_REGION_SIZE = (120, 75)


def regions_of(image: np.ndarray, detector: cv2.FaceDetectorYN) -> list[np.ndarray]:
    """The eyes, the nose and the mouth, in boxes that are placed by YuNet's points."""
    _, faces = detector.detect(cv2.cvtColor(image, cv2.COLOR_GRAY2BGR))
    left_eye, right_eye, nose, left_lip, right_lip = faces[0, 4:14].reshape(5, 2) @ [1, 1j]
    unit = right_eye - left_eye
    boxes = [
        (left_eye - 0.1j * unit, 0.9, 0.7),
        (right_eye - 0.1j * unit, 0.9, 0.7),
        (nose - 0.15j * unit, 0.9, 0.65),
        ((left_lip + right_lip) / 2 + 0.05j * unit, 1.3, 0.85),
    ]
    regions = []
    for centre, width, height in boxes:
        across = unit * width
        down = 1j * unit * height
        columns = np.array([across / _REGION_SIZE[0], down / _REGION_SIZE[1], centre - (across + down) / 2])
        matrix = np.array([columns.real, columns.imag])
        regions.append(cv2.warpAffine(image, matrix, _REGION_SIZE, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP))
    return regions


def features_of(paths: list[Path], yunet: str) -> list[np.ndarray]:
    detector = cv2.FaceDetectorYN.create(yunet, "", (256, 256), 0.6)
    faces = (regions_of(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), detector) for path in paths)
    return [peers.gltp(np.array(regions), scharr=True, grid=(3, 4), threshold=THRESHOLD) for regions in faces]


def main(folder: str, yunet: str, C_values: str, gamma_values: str, backend: str) -> None:
    paths = sorted(Path(folder).rglob("*.tif*"))
    people = np.array([path.name[:2] for path in paths])
    _, y = np.unique([path.name[3:5] for path in paths], return_inverse=True)
    halves = paths[: len(paths) // 2], paths[len(paths) // 2 :]
    X = np.concatenate(Parallel(peers.CORES, "threading")(delayed(features_of)(half, yunet) for half in halves))

    method = peers.Method(
        COMPONENTS, *([float(word) for word in words.split(",")] for words in (C_values, gamma_values))
    )
    gram = X @ X.T
    tests = [np.flatnonzero(people == person) for person in np.unique(people)]
    predict = delayed(peers.Expert(np.float32).predictions)
    folds = (predict(gram, y, np.delete(np.arange(len(y)), test), test, method) for test in tests)
    predictions = np.concatenate(Parallel(peers.CORES, backend)(folds), axis=2)
    print(*(predictions == y[np.concatenate(tests)]).mean(axis=2).ravel())


if __name__ == "__main__":
    main(*sys.argv[1:])
