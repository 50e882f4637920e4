import type { VNode } from "preact";

const PATHS = {
  check: "M3 8.5l3.2 3.2L13 4.8",
  cross: "M4 4l8 8M12 4l-8 8",
  clock: "M8 2a6 6 0 100 12A6 6 0 008 2zM8 5v3.2l2 1.3",
  alert: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
  mail: "M2 4h12v8.5H2zM2.4 4.5L8 9l5.6-4.5",
  bolt: "M9 1.5L3.5 9H8l-1 5.5L12.5 7H8z",
  pencil: "M10.5 2.8l2.7 2.7L5.7 13H3v-2.7z",
  search: "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM10.5 10.5L14 14",
  copy: "M5.5 5.5h8v8h-8zM10.5 5.5v-3h-8v8h3",
  contrast: "M8 2a6 6 0 100 12A6 6 0 008 2zM8 2v12M8 5.5h5.3M8 8h6M8 10.5h5.3",
  bell: "M3 12h10l-1.3-2V6.5a3.7 3.7 0 00-7.4 0V10zM6.7 14h2.6",
  chevron: "M6 3.5L10.5 8 6 12.5",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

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
