; A pattern belongs to the list around it, or else to its module.
(call
  function: (identifier) @_path arguments: (argument_list . (_) @path . (_) @handler)
  (#eq? @_path "path") (#not-match? @handler "^(include\\(|.*\\.urls$)")) @route
(call
  function: (identifier) @_path arguments: (argument_list . (_) @path . (_) @handler)
  (#any-of? @_path "re_path" "url") (#not-match? @handler "^(include\\(|.*\\.urls$)") (#set! regex)) @route

(call
  function: (identifier) @_path
  arguments: (argument_list . (_) @prefix . (call function: (_) @_include arguments: (argument_list . [(tuple . (_) @mount) (_) @mount])))
  (#eq? @_path "path") (#eq? @_include "include"))
(call
  function: (identifier) @_path
  arguments: (argument_list . (_) @prefix . (call function: (_) @_include arguments: (argument_list . [(tuple . (_) @mount) (_) @mount])))
  (#any-of? @_path "re_path" "url") (#eq? @_include "include") (#set! regex))

(call function: (_) @_include arguments: (argument_list . [(list) @group (tuple . (list) @group)]) (#eq? @_include "include"))
; A list that nothing includes is taken to be added to `urlpatterns`.
(assignment left: (identifier) @_name right: (list) @group (#not-eq? @_name "urlpatterns") (#set! nested))
(call
  function: (_) @_include arguments: (argument_list . [(string) @name @module (tuple . (string) @name @module)])
  (#eq? @_include "include"))
