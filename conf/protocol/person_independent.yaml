# Leave one subject out
name: person_independent
