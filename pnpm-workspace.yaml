packages:
  - packages/*
  - services/*
  - migrations
  - tests
ignoreScripts: true
