# Eyes, nose and mouth; with count=3, no nose
name: components
size: [75, 120]
count: 4
