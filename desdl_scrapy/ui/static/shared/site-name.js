// A folder's name for a site: "shop" for https://www.shop.example/.

export function siteNameOf(url) {
  const { hostname = "", pathname = "" } = URL.parse(url) ?? {};
  const named = /^(?:www\.)?(.+)\.[a-z][\w-]*$/.exec(hostname) ?? /^\/(\w+)\//.exec(pathname);
  return named?.[1].replaceAll(".", "-") ?? "site";
}
