# Add to .gitlab-ci.yml. EXACTREF_SOURCE is a path in your checkout, or
# git+https://HOST/OWNER/exactref@COMMIT.
audit:
  image: python:3.12
  timeout: 15 minutes
  variables:
    EXACTREF_SOURCE: ./vendor/exactref
  script:
    - pip install "$EXACTREF_SOURCE"
    - exactref check cases/race_to_settle.json
    - exactref audit solutions --cases cases/race_to_settle.json --format junit -o audit.xml
  artifacts:
    when: always
    reports:
      junit: audit.xml
