repo:
  namespace: gridboost
