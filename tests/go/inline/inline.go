// Package inline runs a Pulumi program through the Automation API, with no Go language host.
package inline

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/events"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/optpreview"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/optup"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	// Test programs use this module's requirements, which must therefore cover this package.
	_ "github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"
)

// Main takes the arguments `preview|up EVENT_LOG`, runs the stack of the current folder, and exits.
func Main(program pulumi.RunFunc) {
	if err := run(context.Background(), program, os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func run(ctx context.Context, program pulumi.RunFunc, operation, eventLog string) error {
	stack, err := auto.SelectStackInlineSource(ctx, "dev", "test", program, auto.WorkDir("."))
	if err != nil {
		return err
	}
	file, err := os.Create(eventLog)
	if err != nil {
		return err
	}
	stream := make(chan events.EngineEvent)
	logged := make(chan error)
	go func() {
		var failure error
		for event := range stream {
			failure = errors.Join(failure, event.Error, json.NewEncoder(file).Encode(event.EngineEvent))
		}
		logged <- errors.Join(failure, file.Close())
	}()
	if operation == "preview" {
		_, err = stack.Preview(ctx, optpreview.EventStreams(stream), optpreview.ProgressStreams(os.Stdout))
	} else {
		_, err = stack.Up(ctx, optup.EventStreams(stream), optup.ProgressStreams(os.Stdout))
	}
	return errors.Join(err, <-logged)
}
