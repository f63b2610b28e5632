import { basename } from "node:path";
import { pathToFileURL } from "node:url";

/**
 * When esbuild splits off a lazily imported CommonJS package, the chunk has only a default export, so
 * `const { Agent } = await import("undici")` would work from source and fail in the bundle. This gives the code to
 * append to such a chunk, so that it exports the names that Node finds in the package.
 */
export async function namedExports(chunk, packageFile) {
  const names = Object.keys(await import(pathToFileURL(packageFile))).filter((name) => name !== "default");
  const lines = names.map((name, index) => {
    const quoted = JSON.stringify(name);
    return `const __export${index} = __exports[${quoted}]; export { __export${index} as ${quoted} };`;
  });
  return `import __exports from "./${basename(chunk)}";\n${lines.join("\n")}\n`;
}
