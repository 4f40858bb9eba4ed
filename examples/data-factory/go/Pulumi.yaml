name: data-factory
description: A Data Factory dataset with properties added by a transform
runtime: go
