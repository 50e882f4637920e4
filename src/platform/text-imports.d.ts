// Files imported `with { type: "text" }`, which the compiler embeds in the binary.
declare module "*.sql" {
  const text: string;
  export default text;
}
declare module "*.md" {
  const text: string;
  export default text;
}
