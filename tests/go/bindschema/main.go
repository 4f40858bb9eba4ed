// Command bindschema runs Pulumi's schema binder on the package schema on standard input.
// It prints what was bound, and fails on any error or warning.
package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

func main() {
	if err := bind(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func bind() error {
	var spec schema.PackageSpec
	if err := json.NewDecoder(os.Stdin).Decode(&spec); err != nil {
		return err
	}
	bound, diagnostics, err := schema.BindSpec(spec, schema.NewNullLoader(), schema.ValidationOptions{})
	for _, diagnostic := range diagnostics {
		fmt.Fprintln(os.Stderr, diagnostic.Summary, diagnostic.Detail)
	}
	if err != nil {
		return err
	}
	if len(diagnostics) > 0 {
		return fmt.Errorf("%d diagnostics", len(diagnostics))
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]int{
		"resources": len(bound.Resources),
		"functions": len(bound.Functions),
	})
}
