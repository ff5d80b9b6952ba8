- insert:
    - id: turnproof
      name: dsh-turnproof
