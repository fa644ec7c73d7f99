; Express and Hono. An HTTP client's calls look the same, so a route is only `@perhaps` one.
(call_expression
  function: (member_expression object: (_) @router property: (_) @method)
  arguments: (arguments . [(string) (template_string) (array) (identifier) (member_expression) (binary_expression)] @path (_) @handler .)
  (#any-of? @method "get" "post" "put" "patch" "delete" "options" "head" "all")) @perhaps
(call_expression
  function: (member_expression object: (_) @router property: (_) @_on)
  arguments: (arguments . [(string) (array)] @method . [(string) (array)] @path (_) @handler .)
  (#eq? @_on "on")) @perhaps
; `.get("/a", show).post(save)`
(call_expression
  function: (member_expression
    object: (call_expression function: (member_expression property: (_) @_first) arguments: (arguments . (string) @path (_))) @router
    property: (_) @method)
  arguments: (arguments . [(identifier) (arrow_function) (function_expression)] @handler .)
  (#any-of? @_first "get" "post" "put" "patch" "delete") (#any-of? @method "get" "post" "put" "patch" "delete")) @perhaps
; `.route("/a").get(check, show).post(save)`
(call_expression
  function: (member_expression object: (call_expression) @_chain @router property: (_) @method)
  arguments: (arguments (_) @handler .)
  (#match? @_chain "^[\\w.\\s]+\\.route\\([^,()]+\\)")
  (#any-of? @method "get" "post" "put" "patch" "delete" "options" "head" "all") (#set! pathless)) @route

(call_expression
  function: (member_expression object: (_) @router property: (_) @_group) arguments: (arguments . (_) @prefix .)
  (#any-of? @_group "route" "basePath")) @group
(new_expression constructor: (_) @_make (#match? @_make "(Hono|Router)$")) @group
(call_expression function: (_) @_make (#match? @_make "^express$|\\bRouter$")) @group

(call_expression
  function: (member_expression object: (_) @router property: (_) @_mount)
  arguments: (arguments . [(string) (template_string) (array) (identifier) (member_expression) (binary_expression)] @prefix (_) @mount)
  (#any-of? @_mount "use" "route"))
(call_expression
  function: (member_expression object: (_) @router property: (_) @_mount)
  arguments: (arguments . [(identifier) (member_expression) (call_expression)] @mount .)
  (#eq? @_mount "use"))

(call_expression function: (identifier) @_load arguments: (arguments (string) @name) (#eq? @_load "require")) @module
(export_statement value: (_) @exported)
(assignment_expression left: (_) @_exports right: (_) @exported (#eq? @_exports "module.exports"))
