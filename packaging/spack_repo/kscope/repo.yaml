repo:
  namespace: kscope
  api: v2.0
