# Face Research Lab London Set: neutral and smiling, five poses
name: london
