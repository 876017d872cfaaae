# The upright square around the face
name: box
size: ${oc.create:${oc.select:preset.box.size,[128,128]}}
