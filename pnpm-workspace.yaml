packages:
  - packages/*
  - services/*
  - bench
  - migrations
  - tests
ignoreScripts: true
