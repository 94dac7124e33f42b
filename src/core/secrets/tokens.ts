// Detects credentials by the format that their issuer defines.
import type * as secretlint from '@secretlint/secretlint-rule-preset-recommend';
import type { Span } from '../text/lines';

/**
 * Maps each secretlint rule that is used to lowercase substrings, one of which occurs in each of its matches. secretlint is slow to
 * load, so a rule runs only on text that has one. The preset's other rules report more than the credential, or apply to
 * a specific file type. A test fails when the preset's rules change.
 */
export const SECRETLINT_MARKERS: Readonly<Record<string, readonly string[]>> = {
  '1password': ['ops_ey'],
  anthropic: ['sk-ant-api0'],
  cloudflare: ['cfk_', 'cfut_', 'cfat_'],
  databricks: ['dapi'],
  docker: ['dckr_pat_'],
  figma: ['figd_'],
  github: ['ghp_', 'gho_', 'ghu_', 'ghs_', 'ghr_', 'github_pat_'],
  gitlab: ['glpat-'],
  grafana: ['glc_', 'glsa_'],
  groq: ['gsk_'],
  'hashicorp-vault': ['hvs.', 'hvb.', 'hvr.'],
  huggingface: ['hf_'],
  linear: ['lin_api_'],
  notion: ['ntn_'],
  npm: ['npm_', ':x-oauth-basic@'],
  openai: ['t3blbkfj'],
  sendgrid: ['sg.'],
  shopify: ['shppa_', 'shpca_', 'shpat_', 'shpss_'],
  slack: ['xox', 'xapp-', 'hooks.slack.com'],
  stripe: ['k_live_', 'k_test_'],
  tailscale: ['tskey-'],
  vercel: ['vcp_', 'vci_', 'vca_', 'vcr_', 'vck_'],
};
/** Formats that secretlint covers partly or not at all. */
const EXTRA_FORMATS = [
  /(?:AKIA|ASIA)[A-Z\d]{16}\b/, // AWS
  /sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|sk-[A-Za-z\d]{32,}/, // Model APIs, and Claude Code's own login
  /[sr]k_(?:live|test)_[A-Za-z\d]{16,}|whsec_[A-Za-z\d]{24,}/, // Stripe
  /(?<=discord\.com\/api\/webhooks\/\d{17,20}\/)[\w-]{60,}|SG\.[\w-]{20,24}\.[\w-]{39,}/, // Discord, SendGrid
  /AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w-]{50,}/, // Google
  /(?:dop_v1|sbp)_[a-f\d]{40,}|sb_secret_[\w-]{27,}/, // DigitalOcean, Supabase
  /pypi-AgE[\w-]{50,}|tskey-[a-z]{3,8}-[\w-]{20,}/, // PyPI, Tailscale
  /eyJ[\w-]{10,2000}\.eyJ[\w-]{10,8000}\.[\w-]{20,}/, // JSON Web Token
];
const EXTRA_TOKEN = new RegExp(`(?<![\\w-])(?:${EXTRA_FORMATS.map(({ source }) => source).join('|')})`, 'g');
const EMPHASIS = /(?<![\w-])(__?)([A-Za-z][\w.-]{19,2000}?)\1(?![\w-])/g;
const FILE_EXTENSION = /^\.(?:md|txt|sql|dump|json|ya?ml|csv|log|zip|gz|tar|bak|[jt]sx?|py|sh)\b/;

export function findTokens(source: string): Span[] {
  if (!hasRandomSequence(source)) return [];
  // Emphasis underscores would otherwise match as part of the token.
  const text = source.replace(EMPHASIS, (_, underscores: string, content: string) => {
    const asterisks = '*'.repeat(underscores.length);
    return asterisks + content + asterisks;
  });
  const extraSpans = [...text.matchAll(EXTRA_TOKEN)].map(({ 0: token, index }) => ({
    start: index,
    end: index + token.length,
  }));
  return [...extraSpans, ...runSecretlint(text)].filter(({ start, end }) => {
    const token = text.slice(start, end);
    const isPlaceholder = /example|x{8}|your[_-]/i.test(token);
    return hasRandomSequence(token) && !isPlaceholder && !FILE_EXTENSION.test(text.slice(end, end + 6));
  });
}

/** True for every token and for little other text, so it also serves as a prefilter. */
function hasRandomSequence(text: string): boolean {
  const sequences = text.match(/[\w-]{20,}/g) ?? [];
  return sequences.some((sequence) => /[A-Za-z\d]{24}/.test(sequence) || sequence.replace(/[^A-Z\d]/g, '').length >= 6);
}

/** Calls the rules directly: they are synchronous, but secretlint's engine is not. */
export function runSecretlint(content: string): Span[] {
  const lowercase = content.toLowerCase();
  const ruleIds = Object.entries(SECRETLINT_MARKERS)
    .filter(([, markers]) => markers.some((marker) => lowercase.includes(marker)))
    .map(([name]) => `@secretlint/secretlint-rule-${name}`);
  if (ruleIds.length === 0) return [];

  const { rules } = require('@secretlint/secretlint-rule-preset-recommend') as typeof secretlint;
  const spans: Span[] = [];
  const context = {
    createTranslator: () => String,
    report: ({ range: [start, end] }: { range: [number, number] }) => spans.push({ start, end }),
  };
  for (const rule of rules.filter(({ meta }) => ruleIds.includes(meta.id)))
    void rule.create?.(context as never, {}).file?.({ content } as never);
  return spans;
}
