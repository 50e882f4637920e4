// Puts the real Claude Code, Codex and Kimi, from this project's dependencies, into a lab, talking to a scripted model.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { shellLine } from "../../src/platform/shell-quote.ts";
import { CHECKOUT, DIST, type Lab, type Place, requireProgram, until } from "./lab.ts";
import { Model } from "./model.ts";

/** `gpt-5.5` calls tools directly; `gpt-6.2-sol` uses code mode, and is the one whose TUI opens with no dialog. */
type Options = { trusted: Place[]; codexModel?: "gpt-5.5" | "gpt-6.2-sol" };

export function installAgents(lab: Lab, { trusted, codexModel = "gpt-5.5" }: Options) {
  const model = new Model();
  lab.defer(() => model.stop());
  const modules = join(CHECKOUT, "node_modules");
  const [codex] = new Bun.Glob("@openai/codex-*/vendor/*/bin/codex").scanSync({ cwd: modules, absolute: true });
  if (!codex) throw new Error("Codex is not installed. Run: sh shell/test.sh");
  lab.link("codex", codex);
  lab.link("claude", join(modules, ".bin/claude"));
  // Kimi needs a newer Node than Debian has; Bun stands in for Node.
  lab.bin.write("kimi", `#!/bin/sh\nexec ${shellLine([process.execPath, join(modules, ".bin/kimi")])} "$@"\n`, 0o755);

  Object.assign(lab.env, {
    CLAUDE_CONFIG_DIR: lab.home.file(".claude"),
    CODEX_HOME: lab.home.file(".codex"),
    KIMI_CODE_HOME: lab.home.file(".kimi-code"),
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: "dummy",
    SCRIPTED_API_KEY: "dummy",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_MAX_RETRIES: "0",
    KIMI_DISABLE_TELEMETRY: "1",
    KIMI_CODE_NO_AUTO_UPDATE: "1",
  });
  lab.home.write(
    ".claude/.claude.json",
    JSON.stringify({
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: ["dummy"], rejected: [] },
      projects: Object.fromEntries(trusted.map(({ path }) => [path, { hasTrustDialogAccepted: true }])),
    }),
  );
  lab.home.write(
    ".codex/config.toml",
    `model = "${codexModel}"
model_provider = "scripted"
check_for_update_on_startup = false
# The script calls a server's tool at once, where a model would see that it has yet to start.
mcp_optional_startup_grace_ms = 30000

# Otherwise Codex waits five seconds for the network as it exits.
[analytics]
enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "${model.url}/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

# Labs live under /tmp, which the sandbox would otherwise leave writable.
[sandbox_workspace_write]
exclude_slash_tmp = true
exclude_tmpdir_env_var = true
${trusted.map(({ path }) => `\n[projects.${JSON.stringify(path)}]\ntrust_level = "trusted"\n`).join("")}`,
  );
  lab.home.write(
    ".kimi-code/config.toml",
    `default_model = "scripted"

[providers.scripted]
type = "openai"
base_url = "${model.url}/v1"
api_key = "dummy"

[models.scripted]
provider = "scripted"
model = "scripted"
max_context_size = 200000
`,
  );
  return model;
}

/** The other three, which a test asks for by name: each is slow to start, and `wt plugin install` would set up all. */
export const MORE_AGENTS = {
  gemini(lab: Lab, model: Model, trusted: Place[]) {
    const script = join(CHECKOUT, "node_modules/.bin/gemini");
    linkNode(lab);
    lab.link("gemini", script);
    Object.assign(lab.env, { GEMINI_API_KEY: "dummy", GOOGLE_GEMINI_BASE_URL: model.url });
    const settings = {
      security: { auth: { selectedType: "gemini-api-key" } },
      model: { name: "gemini-2.5-flash" },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 1 },
      privacy: { usageStatisticsEnabled: false },
    };
    lab.home.write(".gemini/settings.json", `// My settings\n${JSON.stringify(settings, null, "\t")}\n`);
    const folders = trusted.map(({ path }) => [path, "TRUST_FOLDER"]);
    lab.home.write(".gemini/trustedFolders.json", JSON.stringify(Object.fromEntries(folders)));
  },

  opencode(lab: Lab, model: Model) {
    lab.link("opencode", nativeProgram(`opencode-${process.platform}-${process.arch}/bin/opencode`));
    Object.assign(lab.env, {
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      npm_config_offline: "true",
    });
    const options = { baseURL: `${model.url}/v1`, apiKey: "{env:SCRIPTED_API_KEY}" };
    const provider = {
      scripted: { npm: "@ai-sdk/openai-compatible", options, models: { scripted: {}, "gpt-5.4": {} } },
    };
    const $schema = "https://opencode.ai/config.json";
    lab.home.write(".config/opencode/opencode.json", JSON.stringify({ $schema, model: "scripted/scripted", provider }));
  },

  copilot(lab: Lab, model: Model, trusted: Place[]) {
    linkNode(lab);
    lab.link("copilot", join(CHECKOUT, "node_modules/.bin/copilot"));
    Object.assign(lab.env, {
      COPILOT_PROVIDER_BASE_URL: `${model.url}/v1`,
      COPILOT_PROVIDER_API_KEY: "dummy",
      COPILOT_MODEL: "scripted",
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
      // It unpacks itself there, which takes ten seconds.
      COPILOT_CACHE_HOME: join(DIST, ".toolchain/copilot"),
    });
    lab.home.write(".copilot/config.json", JSON.stringify({ trustedFolders: trusted.map(({ path }) => path) }));
  },
};

function linkNode(lab: Lab) {
  if (!lab.bin.exists("node")) lab.link("node", requireProgram("node"));
}

function nativeProgram(path: string) {
  const program = join(CHECKOUT, "node_modules", path);
  if (!existsSync(program)) throw new Error(`${path} is not installed. Run: sh shell/test.sh`);
  return program;
}

/** Types a line into an agent's prompt box, again if its start-up swallowed the keys, and submits it. */
export async function typeLine(lab: Lab, row: string, text: string) {
  await until(
    () => lab.screen(row),
    async () => {
      if (!(await lab.screen(row)).includes(text)) await lab.tmux("send-keys", "-t", row, "C-u", ...text);
      await lab.shows(row, text, 3000).catch(() => {});
      await Bun.sleep(600);
      return (await lab.screen(row)).includes(text);
    },
  );
  await lab.tmux("send-keys", "-t", row, "Enter");
}
