// The usual run must be short, so a costly test tries only some of its cases there. `sh shell/test.sh --all` tries each.

export const IS_WHOLE = process.env.COPPICE_TESTS === "all";

/** `all`, or in the short form those at these places in it. */
export const orJust = <Case>(all: Case[], ...places: number[]) =>
  all.filter((_, place) => IS_WHOLE || places.includes(place));
