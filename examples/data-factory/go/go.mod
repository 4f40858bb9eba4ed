module data-factory

go 1.26.6

require (
	github.com/pulumi/pulumi-azure-native-sdk v0.0.0
	github.com/pulumi/pulumi/sdk/v3 v3.277.0
)

replace github.com/pulumi/pulumi-azure-native-sdk => ./sdk
