/** What a file is for, as far as its path tells. */
export const PATH_ROLES = {
  test: /(?:^|\/)(?:(?:[Tt]ests?|specs?|__tests__|e2e)\/|tests?[_.][^/]*$)|(?:[._-](?:test|spec)|[a-z]Tests?)\.\w+$/,
  prose: /\.(?:mdx?|rst|adoc)$|(?:^|\/)docs?\//i,
  readme: /^readme(?:\.\w+)?$/i,
  vendored: /(?:^|\/)(?:node_modules|vendor|third_party|\.?venv)\//,
  lockfile: /(?:^|\/)(?:[\w.]+\.lockb?|package-lock\.json|pnpm-lock\.yaml|go\.sum)$/,
  manifest:
    /(?:^|\/)(?:package\.json|pyproject\.toml|requirements[\w-]*\.txt|Cargo\.toml|go\.mod|Gemfile|composer\.json|pom\.xml|build\.gradle(?:\.kts)?|pubspec\.yaml|setup\.(?:py|cfg))$/,
  ci: /^(?:\.(?:github|gitea|forgejo)\/workflows\/[^/]+\.ya?ml|\.(?:circleci|buildkite)\/[^/]+\.ya?ml|(?:\.gitlab-ci|\.travis|\.drone|azure-pipelines|bitbucket-pipelines|buildspec)\.ya?ml|Jenkinsfile)$/,
  lint: /(?:^|\/)(?:\.eslintrc[^/]*|eslint\.config\.\w+|biome\.jsonc?|\.oxlintrc\.json|\.?ruff\.toml|\.flake8|\.?pylintrc|\.golangci\.\w+|\.rubocop\.yml|\.?clippy\.toml|\.swiftlint\.yml|\.clang-tidy|(?:checkstyle|detekt|phpstan)\.\w+|\.markdownlint[^/]*|\.pre-commit-config\.yaml)$/,
  deploy:
    /(?:^|\/)(?:(?:Dockerfile[^/]*|Procfile|(?:docker-)?compose[\w.-]*\.ya?ml|(?:serverless|render|Chart|Pulumi|kustomization)\.ya?ml|(?:fly|netlify|wrangler|samconfig)\.toml|(?:vercel|cdk)\.json)$|(?:k8s|kubernetes|helm|terraform)\/)|\.(?:tf|bicep)$/,
  infrastructure: /(?:^|\/)(?:infra|infrastructure|deploy)\//,
  monitoring:
    /(?:^|\/)(?:\.?(?:prometheus|alertmanager|datadog|newrelic|sentry|otel-collector)[\w.-]*\.(?:ya?ml|json|toml|ini|properties|[jt]s)$|(?:grafana|monitoring|observability)\/|(?:alerts|alarms)\.(?:ya?ml|tf)$)/i,
  runbook: /(?:^|\/)(?:runbooks?|on-?call|incident-response|postmortems?)(?:\/|[\w-]*\.(?:mdx?|rst|adoc)$)/i,
  loadTest:
    /(?:^|[/._-])(?:(?:load|stress)[_-]?test(?:s|ing)?|k6|locustfile|gatling|artillery)[/._-]|(?:^|\/)tests?\/load\/|\.jmx$/i,
  sample: /(?:^|\/)(?:examples?|samples?|fixtures?|testdata|templates?|\.devcontainer|skills)\//,
};
