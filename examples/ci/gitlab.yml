# Add to .gitlab-ci.yml. Set the CI variables REIGNSIM_GIT to the git URL that you install reignsim from, and
# REIGNSIM_REV to a commit. Change `deck` to your scenario's folder.
balance:
  image: rust:1.95
  cache:
    key: reignsim-$REIGNSIM_REV
    paths: [.tools]
    when: always
  script:
    - test -x .tools/bin/reignsim || cargo install --locked --root .tools --git "$REIGNSIM_GIT" --rev "$REIGNSIM_REV" reignsim
    - .tools/bin/reignsim lint deck --no-save
    - .tools/bin/reignsim check deck --baseline deck/baseline.toml --out balance --junit balance.xml
  artifacts:
    when: always
    paths: [balance]
    reports:
      junit: balance.xml
