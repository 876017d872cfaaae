# Radboud Faces: five poses, three gazes
name: rafd
camera_yaw: [90, 45, 0, -45, -90]
