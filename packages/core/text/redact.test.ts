import fc from "fast-check";
import { expect, test } from "vitest";
import { differsBySecrets, hideSecretsOf, redact } from "./redact.js";

// These are put together here so that no scanner takes this file for a leak.
const BODY = "A1b2C3d4".repeat(5);
const pem = (edge) => `-----${edge} RSA PRIVATE KEY-----`;

test.each([
  [`key ${"AKIA".padEnd(20, "X")}.`, "key [REDACTED]."],
  [`aws_secret_access_key = ${BODY}`, "aws_secret_access_key = [REDACTED]"],
  [`Authorization: Bearer ${BODY}`, "Authorization: Bearer [REDACTED]"],
  ["Authorization: Basic dXNlcjpwYXNz", "Authorization: Basic [REDACTED]"],
  [`sk-ant-api03-${BODY} and ghp_${BODY}`, "[REDACTED] and [REDACTED]"],
  [`AccountName=a;AccountKey=${BODY}==;Suffix=b`, "AccountName=a;AccountKey=[REDACTED];Suffix=b"],
  ["postgres://app:p@ss/word@db:5432/x", "postgres://app:[REDACTED]@db:5432/x"],
  [`${"x://a".repeat(60)}:pw@h`, `${"x://a".repeat(20)}x://ax:[REDACTED]@h`],
  ["a://u:pw@h,b://v:[REDACTED]@i", "a://u:[REDACTED]@h,b://v:[REDACTED]@i"],
  [`${"AKIA".padEnd(20, "X")}--password letmein`, "[REDACTED]--password [REDACTED]"],
  ["DB_PASSWORD=swordfish next", "DB_PASSWORD=[REDACTED] next"],
  [`{"api_key": "${BODY}"}`, '{"api_key": "[REDACTED]"}'],
  [`**API key:** ${BODY}`, "**API key:** [REDACTED]"],
  [`Bearer \`${BODY}\`, api_key: \`${BODY}\``, "Bearer `[REDACTED]`, api_key: `[REDACTED]`"],
  ["The password is Tr0ub4dor3 now", "The password is [REDACTED] now"],
  ["the API key is: Zq35a1b2c3d4e5f6g7h8", "the API key is: [REDACTED]"],
  ["password：Tr0ub4dor3", "password：[REDACTED]"],
  ['get(u, auth=("admin", "swordfish"))', 'get(u, auth=("admin", "[REDACTED]"))'],
  ["HTTPBasicAuth('admin', 'swordfish')", "HTTPBasicAuth('admin', '[REDACTED]')"],
  ["jdbc:oracle:thin:scott/tiger@db:1521/x", "jdbc:oracle:thin:scott/[REDACTED]@db:1521/x"],
  ["DB_PASSWORD: correcthorse", "DB_PASSWORD: [REDACTED]"],
  ["curl -u admin:S3cret host", "curl -u admin:[REDACTED] host"],
  ["mysql://root:12345/ab@db/x", "mysql://root:[REDACTED]@db/x"],
  [`${"AKIA".padEnd(20, "X")} / ${BODY}`, "[REDACTED] / [REDACTED]"],
  [`eyJ${BODY}.${BODY}.${BODY}`, "[REDACTED]"],
  [
    `${pem("BEGIN")}\r\n  ${BODY}\r\n  AB==\r\n${pem("END")}\r\nafter`,
    `${pem("BEGIN")}\r\n  [REDACTED]\r\n  [REDACTED]\r\n${pem("END")}\r\nafter`,
  ],
  [`${pem("BEGIN")}\n${BODY}\n- Fix/Rule: Don't.`, `${pem("BEGIN")}\n[REDACTED]\n- Fix/Rule: Don't.`],
  ["mysql -uroot -pS3cr3tPw99", "mysql -uroot -p[REDACTED]"],
  ["`mariadb-dump shop -h db -u app -p'two words' > a`", "`mariadb-dump shop -h db -u app -p'[REDACTED]' > a`"],
  ["/usr/bin/mysqldump -u root \\\n  -pswordfish shop", "/usr/bin/mysqldump -u root \\\n  -p[REDACTED] shop"],
  ["sshpass -p swordfish ssh -p 22 host", "sshpass -p [REDACTED] ssh -p 22 host"],
  ['sshpass -p"hunter2" scp a b:', 'sshpass -p"[REDACTED]" scp a b:'],
  ["curl -X POST host -su admin:123456", "curl -X POST host -su admin:[REDACTED]"],
  ["curl -uadmin:pw host", "curl -uadmin:[REDACTED] host"],
  ["redis-cli -h db -p 6379 -a swordfish ping", "redis-cli -h db -p 6379 -a [REDACTED] ping"],
  ["docker login -u me -p swordfish host", "docker login -u me -p [REDACTED] host"],
  ["mongosh -u me -p S3cret", "mongosh -u me -p [REDACTED]"],
  ["sqlcmd -S db -U sa -P S3cret", "sqlcmd -S db -U sa -P [REDACTED]"],
  ["tool --password swordfish --verbose", "tool --password [REDACTED] --verbose"],
  ['tool --db-password="two words"', 'tool --db-password="[REDACTED]"'],
  ["curl -u me:swordfish -U proxy:marlin host", "curl -u me:[REDACTED] -U proxy:[REDACTED] host"],
  ["MYSQL_PWD=swordfish mysql", "MYSQL_PWD=[REDACTED] mysql"],
])("hides a credential, once (%#)", (text, hidden) => {
  expect(redact(text)).toBe(hidden);
  expect(redact(hidden)).toBe(hidden);
});

test.each([
  "Send a bearer token in the header.",
  "Set password=$DB_PASSWORD and api_key: <your key>.",
  "The token: refresh it daily.",
  "http://localhost:8080/users/@me",
  "mkdir -p a/b && ssh -p 22 host && docker run -p 80:80 web",
  "docker run --name mysql -p3306:3306 mysql; docker run --name mongo -p 27017 mongo",
  "mysql -u root -p shop, or mysql -P3306 --protocol=tcp, or mysql -p$PASSWORD",
  "Stop mysql and run mkdir -pv out, then find /var/lib/mysql -print.",
  "sshpass -e ssh -p 2222 host",
  "docker login --password-stdin && docker run -p 8080 web",
  "The --password flag is unsafe: redis-cli -a exposes the password, and sshpass -p is no better.",
  'Pass `--password` or --password <yours>, --password "$PW" or psql --no-password shop.',
  "max_tokens: 10000000",
  "The password is required, so run docker -u 1000:1000.",
  "Use the task-management-and-planning skill, commit 3f2a9c1d8e7b6a5f4c3d2e1f0a9b8c7d6e5f4a3b.",
])("leaves alone: %s", (text) => {
  expect(redact(text)).toBe(text);
});

const HEX = "9f3b7c1e".repeat(4);
const UUID = "3f2a9c1d-8e7b-4a5f-9c3d-2e1f0a9b8c7d";

// The secret stands between « and ».
const SECRETS = [
  "DB_PASS=«swordfish»",
  "DB_PASS=«blue.heron» npm start",
  "export SMTP_PASS='«two words»'",
  "PGPASSWORD=«mysecretpassword» psql",
  `SECRET_KEY_BASE=«${HEX}${HEX}»`,
  "DJANGO_SECRET_KEY = '«k)9w!x#2v+q=7z@»'",
  `AZURE_OPENAI_KEY=«${HEX}»`,
  `HEROKU_API_KEY=«${UUID}»`,
  "MAPS_KEY=«abcd1234efgh5678», SEARCH_KEY=«qwertyuiopasdfghjklzxcv», token: «abc123def456»",
  `API_KEY_STAGING_EU=«${HEX}» PASSWORD_DB=«marlin22» DEPLOY_PAT=«${HEX}» sessionid=«${HEX}»`,
  "DB_PASS='«$word4fish»' DB_PASS=«sw0rd(fish» pass=«Sw0rdf1sh!» client_secret=«wqzkvhdnrtpl»",
  "JWT_SECRET=«opensesame»",
  "DEPLOY_TOKEN: «wqzkvhdnrtplx»",
  `STRIPE_KEY_LIVE=«${BODY}»`,
  `REGISTRY_AUTH=«${BODY}==»`,
  `LONG_TOKEN=«${BODY.repeat(200)}==» next`,
  "password: «Tr0ub4!»",
  "It used password: «Tr0ub4!», twice.",
  "db:\n  password: «swordfish»\n  port: 5432",
  "password: «p@ssword»",
  "passphrase = '«correct horse battery»'",
  'password: str = "«swordfish»"',
  'os.environ["DB_PASSWORD"] = "«swordfish»"',
  "'password' => '«swordfish»',",
  "spring.datasource.password=«swordfish»",
  "Server=db;Uid=sa;Pwd=«S3cretPw9»;",
  "<password>«swordfish»</password>",
  "- name: DB_PASSWORD\n  value: «sw0rdfish»",
  '{"clientSecret":"«wqzk~vhdn.rtplx»","id":1}',
  String.raw`{"text":"{\"password\": \"«swordfish»\"}\nDB_PASS=«marlin»\n«gsk_${BODY}»"}`,
  `//registry.example/:_authToken=«${UUID}»`,
  `x-api-key: «${HEX}»`,
  `Ocp-Apim-Subscription-Key: «${HEX}»`,
  `PRIVATE-TOKEN: «${BODY}»`,
  `deploy --token «${HEX}» --api-key=«${HEX}»`,
  `https://host/x?access_token=«${HEX}»&page=2&key=«${HEX}»`,
  ...["gsk_", "xai-", "pplx-", "r8_", "dop_v1_", "shpat_", "lin_api_", "GOCSPX-", "hvs.", "npm_", "sk-or-v1-"].map(
    (prefix) => `use «${prefix}${BODY}».`,
  ),
  `https://api.telegram.org/bot123456789:«AA${BODY.slice(7)}»/getMe`,
  `https://discord.com/api/webhooks/«123456789012345678/${BODY}-x_y»`,
  `https://hooks.slack.com/workflows/«T01/A02/3/${BODY}»`,
  `https://acme.webhook.office.com/webhookb2/«${UUID}@${UUID}/IncomingWebhook/${HEX}»`,
  `git clone https://«${HEX}»@host/a.git`,
  `https://«${HEX}»:«x-oauth-basic»@host/`,
  `Cookie: sessionid=«${HEX}»; lang=en; csrftoken=«${BODY}»`,
  `Set-Cookie: sid=«${HEX}»; Path=/account; SameSite=Strict; HttpOnly`,
  `curl -s -b 'sid=«${HEX}»' host`,
  `JSESSIONID=«${HEX}»`,
  `Authorization: «${HEX}»`,
  `Proxy-Authorization: ApiKey «${BODY}»`,
  "define('DB_PASSWORD', '«S3cr3tPw9»'); define( 'DB_PASSWORD', '«swordfish»' );",
  `os.getenv("SMTP_PASS", "«S3cr3tPw9»"); headers.set("x-api-key", "«${HEX}»")`,
  "ENV DB_PASSWORD «S3cr3tPw9»\nENV JWT_SECRET «opensesame»",
  `set -x DEPLOY_TOKEN «${BODY}»`,
  "CREATE USER a WITH PASSWORD '«S3cr3tPw9»'; alter role b login password '«two words»';",
  "IDENTIFIED BY '«S3cr3tPw9»'",
  "create user 'a'@'%' identified with caching_sha2_password by '«swordfish»';",
  "CREATE USER a IDENTIFIED BY «swordfish»;",
  "DB_PASS=«abc;def9Q»",
  "Use DB_PASS=«abcd;e;f9Q» here, DB_PASS=«swordfish»;python3 a.py or Pwd=«S3cretPw9»;User Id=sa",
  "machine a.test login bob password «S3cr3tPw9»",
  "machine a.test\n  login bob\n  password «swordfish»",
  "Log in with password «S3cr3tPw9».",
  "gh secret set NPM_TOKEN --body «Xk29dLq0PzXk29dLq0Pz»",
  "gh secret set STRIPE --body «Qw3rtyUi0p99» && gh secret set A -R a/b -b '«swordfish»'",
  'password: "«(Xk29dLq0»", secret: "«$Xk29dLq0»", DB_PASS=«%Xk29dLq0»',
  "npm config set //registry.example.org/:_authToken «abcd1234efgh5678»",
  'echo "«Zq8pLm2xVb7n»" | docker login -u a --password-stdin',
  "printf '%s' «swordfish» | gh secret set A; echo -n '«marlin»' | sudo -S ls",
  'docker login -u a --password-stdin <<< "«swordfish»"',
];

test.each(SECRETS)("hides what is marked, and no more (%#)", (marked) => {
  const hidden = marked.replace(/«.*?»/g, "[REDACTED]");
  expect(redact(marked.replace(/[«»]/g, ""))).toBe(hidden);
  expect(redact(hidden)).toBe(hidden);
  // As Darwin writes it into a Markdown file.
  const escaped = hidden.replaceAll("[REDACTED]", String.raw`\[REDACTED\]`);
  expect(redact(escaped)).toBe(escaped);
});

const ORDINARY = [
  `KEY=$VAR API_KEY=\${API_KEY} DB_PASS=%DB_PASS% TOKEN=$(cat token) SECRET={{ secret }}`,
  "API_KEY=your-api-key-here and SECRET=... and TOKEN=xxxxxxxx",
  "max_tokens: 4096, MAX_TOKENS=100000, input_tokens=12345678, token_count = 123456",
  "primary_key=id, SORT_KEY=created_at, PRIMARY_KEY=user_id2024",
  'const STORAGE_KEY = "settings-panel-v2";',
  `cache_key: ${HEX}, key: ${HEX}, Idempotency-Key: ${UUID}, nextPageToken: ${BODY}`,
  `session_id: ${UUID}, commit=${HEX}9f3b7c1e, sha256:${HEX}${HEX}`,
  "PASSWORD_MIN_LENGTH=12 TOKEN_URL=https://host/oauth2/token SECRET_NAME=prod-db-2 API_KEY_FILE=/run/key1",
  `API_KEY_ID=${HEX} TOKEN_HASH=${HEX} TOKEN_MODEL=large-v2 DB_PASS=readPassword(file)`,
  '--- PASS: TestReadsEveryLongFile\nlocked ? "needs a password" : "it is broken"',
  "PWD=/home/me/project1 GOOGLE_APPLICATION_CREDENTIALS=./keys/sa-2024.json",
  "interface Login { password: string; apiKey?: string; secret: Uint8Array }",
  "connect(password=password, token=access_token, api_key=self.api_key)",
  "const password = req.body.password, token = base64Encode(user1), secret = process.env.SECRET_2;",
  "API_KEY = os.environ['API_KEY']; SECRET_KEY=env('SECRET_KEY')",
  "if (password === confirm1234 || token == other12345) return { password: hashedPassword };",
  'errors = { password: "Password is required", passwordLabel: "Passwort" }',
  "--- PASS: TestLogin2Factor (0.01s), pass: 1200, bypass=route66west",
  "author: someone1984abcdefgh, monkey=banana1234567890x, keyword: utf8mb4general1",
  "fetch(url, { credentials: 'same-origin' })",
  "from huggingface_hub import hf_hub_download_to_local_dir_v2; npm_config_registry_url_2=x",
  "git clone ssh://git@host/a.git https://my-organisation@dev.example/x",
  `postgres://app:\${DB_PASSWORD}@db/x`,
  '{"url":"ws://localhost:3000","by":"me@host"}',
  "arn:aws:secretsmanager:eu-west-1:123456789012:secret:Orders-a1b2c3",
  "Cookie: name=value, and the cookie: it expires",
  "Hash the password argon2id style, give the secret s3Client, and see the token 3f2a9c1d or password RFC-8018.",
  "pick('DB_PASSWORD', 'S3_BUCKET'); t('password', 'Password'); ['api_key', 'oauth2_client']",
  "ENV DB_PASSWORD $DB_PASSWORD\nENV TOKEN_TTL 3600\nENV API_KEY_FILE /run/k8s1",
  "PASS src/e2e/a11y.test.ts\nDB_PASSWORD 2026-03-31T09:15:00Z\npassword varchar(255)",
  "A user is identified by 'email'. CREATE USER a WITH PASSWORD '<password>'; IDENTIFIED BY RANDOM PASSWORD",
  'echo "$TOKEN" | docker login --password-stdin; echo hello | cat; gh secret set A --body "$A"',
  'gh secret set A < a.txt && gh pr create --body "Fix2it"',
  'password: "(unchanged)", secret: "<base64key>", token: "$oauth2Token", password: "%(db2pw)s"',
];

test.each(ORDINARY)("leaves code, ids and placeholders alone: %s", (text) => {
  expect(redact(text)).toBe(text);
});

test("JSON stays JSON when a number in it is hidden", () => {
  expect(JSON.parse(redact('{"password": 123456, "n": 1}'))).toEqual({ password: "[REDACTED]", n: 1 });
});

test("however texts are joined and cut, no line is added or removed, and redacting twice changes nothing", () => {
  const whole = fc.constantFrom(
    ...[...SECRETS, ...ORDINARY, pem("BEGIN"), pem("END")].map((each) => each.replace(/[«»]/g, "")),
  );
  const piece = fc.oneof(
    whole,
    fc.tuple(whole, fc.nat(40)).map(([text, end]) => text.slice(0, end)),
    fc.constantFrom("\n", "\r\n", " ", '"', "'", "\\", "=", "@"),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 8 }), (pieces) => {
      const text = pieces.join("");
      const hidden = redact(text);
      expect(hidden.match(/[\r\n]/g)).toEqual(text.match(/[\r\n]/g));
      expect(redact(hidden)).toBe(hidden);
    }),
    { seed: 6, numRuns: 1000 },
  );
});

test("the values of the process's secret variables are hidden wherever they stand, but for dummies", () => {
  const secret = {
    SHOP_API_KEY: "zq7.Lm2+xx9",
    LONGER_TOKEN: "zq7.Lm2+xx9-and-more",
    DB_PASS: "plum-tree-river-stone",
  };
  const harmless = {
    OPENAI_API_KEY: "test",
    AWS_SECRET_ACCESS_KEY: "dummy-key",
    ADMIN_PASSWORD: "password",
    OTHER_SECRET: "REDACTED]",
    SSH_KEY: "/home/me/.ssh/id_ed25519",
    GIT_CONFIG_KEY_0: "safe.directory",
    GITHUB_SHA: "5e1f".repeat(10),
  };
  hideSecretsOf({ ...secret, ...harmless, UNSET_TOKEN: undefined });
  expect(redact(`Got ${Object.values(secret).join(", ")}.`)).toBe("Got [REDACTED], [REDACTED], [REDACTED].");
  for (const value of Object.values(harmless)) expect(redact(`Got ${value}.`)).toBe(`Got ${value}.`);
});

test.each([
  ["Use a=1 and b=2.", "Use a=[REDACTED] and b=[REDACTED].", true],
  ["Use a=[REDACTED] and b=2.", "Use a=[REDACTED] and b=[REDACTED].", true],
  ["Use a=1 or b=2.", "Use a=[REDACTED] and b=[REDACTED].", false],
  ["Use a=1.", "Use a=2.", false],
])("%s and %s differ only by what is hidden: %s", (a, b, expected) => {
  expect([differsBySecrets(a, b), differsBySecrets(b, a)]).toEqual([expected, expected]);
});
