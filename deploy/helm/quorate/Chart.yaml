apiVersion: v2
name: quorate
description: A consensus cluster whose voting membership is safe and easy to operate
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.27.0-0"
