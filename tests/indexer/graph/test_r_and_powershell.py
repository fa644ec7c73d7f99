"""The definitions and edges of R and PowerShell."""

from support.inline import check_calls, check_edges, check_outline

R_PACKAGE = """
    # file: DESCRIPTION
    Package: shop
    # file: R/tax.R
    is.free <- function(x) x == 0
    tax <- function(x) x
    `%or%` <- function(a, b) a
    Cart <- R6::R6Class("Cart", list(
      total = function() self$count(), # => Cart.count
      count = function() 1
    ))
    # file: R/pay.R
    pay <- function(x, count) {
      if (is.free(x)) tax(x) %or% 1 # => is.free, tax, %or%
      other::tax(x) # => nothing
      shop::tax(x) # => tax
      cart <- Cart$new() # => Cart
      cart$total() # => Cart.total
      count() # => nothing
      Sys.time() # => nothing
      lapply(x, tax)
      list(tax = 1)
    }
    # file: tests/testthat/helper-time.R
    Sys.time <- function() 0
    # file: tests/testthat/test-pay.R
    test_that("pays", {
      pay(Sys.time()) # => pay, Sys.time
    })
"""


def test_an_r_package_shares_its_names_but_not_those_of_its_tests():
    check_calls(R_PACKAGE)
    check_edges(R_PACKAGE, "references", "tax", ["calls pay", "calls pay", "passes pay"])


def test_an_r_script_sees_what_it_sources():
    check_calls("""
        # file: lib/a.R
        load_rows <- function() 1
        # file: lib/b.R
        load_rows <- function() 2
        plot_rows <- function() 2
        # file: run.R
        source(file.path(root, "lib", "a.R"))
        load_rows() # => lib/a.R:load_rows
        plot_rows() # => plot_rows?
    """)


def test_r_definitions():
    source = 'LIMIT = 3\nf <- function(x) {\n  y <- 1\n  tryCatch(x, error = function(e) 1)\n}\nsetGeneric("area", g)\n'
    check_outline("a.R", source, "constant LIMIT 1-1; function f 2-5; function area 6-6")


def test_powershell_binds_modules_and_loaded_scripts_but_no_stand_ins():
    check_calls(r"""
        # file: src/Shop.psm1
        . $PSScriptRoot\Cart.ps1
        function Get-Total([Cart]$cart) {
            $cart.Add(1) # => Cart.Add
            $other = [Cart]::new() # => Cart
            $other.Add(2) # => Cart.Add
            Get-Tax -Rate 2 | Out-Null # => Get-Tax
            git status # => nothing
            Write-Host "Get-Tax" Get-Tax # => nothing
        }
        # file: src/Cart.ps1
        class Cart {
            [int] Add([int]$n) { return $this.Count() } # => Cart.Count
            [int] Count() { return 1 }
        }
        function global:Get-Tax {
            param([Parameter(Mandatory)][Cart]$Cart)
            $Cart.Count() # => Cart.Count
        }
        # file: tools/a.ps1
        function Write-Log { }
        # file: tools/b.ps1
        function Write-Log { }
        function Stop-All { }
        # file: tools/run.ps1
        . "$PSScriptRoot/a.ps1"
        Write-Log 'x' # => tools/a.ps1:Write-Log
        Stop-All # => Stop-All?
        # file: test/Shop.Tests.ps1
        function git { }
        Describe 'totals' {
            It 'adds' { Get-Total (git log) } # => Get-Total, git
        }
    """)


def test_powershell_that_the_grammar_refuses_keeps_its_function_and_calls():
    check_calls("""
        # file: a.ps1
        function Get-Name { }
        function Expand($line) {
            $names = $line | ForEach-Object Name | % Length
            [Console]::Set($false, $mode -bor (Get-Name)) # => Get-Name
            $size = $line ? 1 : ($names ?? (Get-Name)) # => Get-Name
            switch -regex ($line) {
                "^flow (?<op>\\S*)$" {
                    Get-Name $matches['op'] # => Get-Name
                }
                "^help (?<cmd>$($names -join '|')) x$"
                {
                    Expand $matches['cmd'] # => Expand
                }
            }
        }
    """)


def test_powershell_definitions():
    source = "class Cart {\n  [int]$Size\n  Cart() { }\n}\nDescribe 'carts' {\n  It 'adds' { }\n}\n"
    expected = "class Cart 1-4; field Cart.Size 2-2; constructor Cart.Cart 3-3; test carts 5-7; test adds 6-6"
    check_outline("a.ps1", source, expected)
