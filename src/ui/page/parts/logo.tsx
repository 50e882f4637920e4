import type { VNode } from "preact";

const SHOOTS = "M8 14V2.5M8 13C8 9.5 3 10 3 5M8 13c0-3.5 5-3 5-8M5 14h6";

export function Logo(): VNode {
  return (
    <svg class="icon logo" viewBox="0 0 16 16" aria-hidden="true">
      <path d={SHOOTS} />
    </svg>
  );
}

/** The tab's icon. */
export function iconAddress(alert: boolean): string {
  const shoots = `<path d="${SHOOTS}" fill="none" stroke="#2f9e63" stroke-width="2" stroke-linecap="round"/>`;
  const dot = alert ? '<circle cx="11.5" cy="11.5" r="4.5" fill="#f08c00"/>' : "";
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">${shoots}${dot}</svg>`;
  return `data:image/svg+xml,${encodeURIComponent(svg)}`;
}
