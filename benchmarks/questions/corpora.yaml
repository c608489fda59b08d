# The docs that the sheets beside this file ask about. Language models wrote and labelled the questions.
# Those in fit/ are what the answerers' weights are fitted on. Those in held_out/ are only for reporting.
fit:
  aws: [siagholami/aws-documentation@2d06ee9011f3192b2ff38c09f04e01f1ea9e0191, documents]
  gunicorn: [benoitc/gunicorn@65ac1a3a4c0aa00960968c720d6e6bd2ac32f1b9, docs]
  poetry: [python-poetry/poetry@f46702336862f30050d5c641d5ed6f7568ded793, docs]
  prettier: [prettier/prettier@4f84a934201322ca87750e2b9b25baf296da6560, docs]
  prometheus: [prometheus/prometheus@d15adb9ad7e5d9fbde3a9a8f30200593a5a14d86, docs]
  restic: [restic/restic@a80be1478a4c537f8396e0db2b05120aa78f11e0, doc]
  rich: [Textualize/rich@42899d8a0a96b121a514516f4be9db44ff7aeaf3, docs/source]
  sqlfluff: [sqlfluff/sqlfluff@e8e8c5d24dee8371acb94177fd8a7a86a783151c, docs/source]
  uv: [astral-sh/uv@26a9dd4b2125bc271b47855e1fa0c49af3365db5, docs]
held_out:
  aiohttp: [aio-libs/aiohttp@495e778360d1924da63e16dba0f0d76baf56a56a, docs]
  cargo: [rust-lang/cargo@af373f761aa4e42b093c2e453078fd73c8ce54dd, doc/book/src]
  kit: [sveltejs/kit@aa810a04146b98b77592f7b384347140d29ff599, documentation/docs]
